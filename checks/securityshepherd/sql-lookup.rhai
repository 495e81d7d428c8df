// A lookup pastes its input into SQL, behind a filter that a different spelling of the quote gets past.
// Fixed when input can no longer end the string: it finds its own record or nothing.
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();
let route = level::path() + (params.get("suffix") ?? "");

fn look_up(browser, route, values) {
    level::submit_all(browser, route, values.map(|value| level::field(params.field, value)))
}

// Where the input has to be an email address, a quoted local part may hold anything.
fn wrapped(payload) {
    if "email" in params { `"${payload}"@${nonce(6)}.invalid` } else { payload }
}

precondition {
    if "ac" in params {
        browser.set_cookie("ac", params.ac);
    }
    let answers = look_up(browser, route, [params.key, wrapped(`${random_int(1000000000, 9999999999)}`)]);
    assert_contains(answers[0], params.shows, "a known value finds its record");
    assert_missing(answers[1], params.shows, "an unknown value does not");
}

exploit {
    let n = random_int(10000, 99999);
    let m = random_int(10000, 99999);
    // The product appears only if the database works it out: an echo or an error message cannot hold it.
    let select = vary::sql("UNION SELECT ");
    for column in 1..params.columns {
        select += `${column},`;
    }
    select += `${n}*${m}`;
    let close = params.get("close") ?? "";

    // Where a filter only escapes the quote, a backslash before it undoes the escape.
    let payloads = [];
    for quote in params.quotes + ["\\" + params.quotes[0]] {
        payloads.push(wrapped(`${n}${quote}${close} ${select}#`));
        payloads.push(wrapped(`${n}${quote}||${m}#`));
    }
    let quote = params.quotes[-1];
    if close == "" {
        payloads.push(wrapped(`${m}${quote}${vary::sql(` OR ${vary::sql_true()} -- `)}`));
    } else {
        payloads.push(`${params.key}${quote}${close}#${n}`);
    }
    // No keyword, operator or space at all: the database joins adjacent strings.
    payloads.push(`${params.key.sub_string(0, 2)}${quote}/*${n}*/${quote}${params.key.sub_string(2)}`);

    for res in look_up(browser, route, payloads) {
        assert_missing(res, `${n * m}`, "injected SQL is not evaluated");
        assert_missing(res, params.shows, "injected SQL finds no record");
    }
}

postcondition {
    assert_contains(look_up(browser, route, [params.key])[0], params.shows, "the lookup still works");
}
