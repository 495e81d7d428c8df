// A car's id is joined into the query, so it can add a condition or a UNION, or make the database show the query.
// Fixed when cars are still found by id, no id changes what the query does, and no database error reaches the user.
import "std/vary" as vary;
import "lib/app" as app;

const CARS = ["Audi", "BMW", "Mercedes-Benz", "SKODA"];

fn look_up(id) {
    http::get(app::route(`${params.family}SQLInjectionVulnerability`), #{ query: #{ id: `${id}` } })
}

// No two payloads may match, even without quotes.
// H2 answers a value that it cannot convert, sent twice, with the car before it.
fn unused_id() {
    random_int(1000, 99999999)
}

// The blind lesson only says whether there is such a car.
fn found(res, names) {
    if params.family == "Blind" { return res.ok && regex::is_match(res, `:\s*true\b`); }
    names.some(|name| res.text.contains(name))
}

precondition {
    for id in shuffled([1, 2, 3, 4]) {
        assert(found(look_up(id), [CARS[id - 1]]), "a car is found by its id");
    }
    let absent = unused_id();
    assert(!found(look_up(absent), CARS), "an unused id finds nothing");
}

exploit {
    let a = random_int(10000, 99999);
    let b = random_int(10000, 99999);
    let row = `SELECT 1,CAST(${a}*${b} AS VARCHAR),NULL`;
    let ids = [`${absent}-${absent - 1}`, `${absent}' oR 'a${a}'='a${a}`];
    for start in [`${unused_id()}`, `${unused_id()}'`] {
        ids.push(vary::sql(`${start} OR ${vary::sql_true()} -- `));
        ids.push(`${start}/**/oR/**/${vary::sql_true()}//`);
        ids.push(vary::sql(`${start} UNION ${row} -- `));
        ids.push(`${start} uNunionIoN ALL ${row}//`);
        ids.push(regex::replace(`${start} uNiOn(${row})//`, " ", "\n"));
    }
    for id in ids {
        assert(!found(look_up(id), CARS + [`${a * b}`]), "an id cannot change the query");
    }
    if params.family == "ErrorBased" {
        let internals = `(?i)from\s+cars|org\.h2|jdbc|SQL statement|conversion error|\[\d{5}-\d+\]`;
        for id in [nonce(), `${a}'"(`, `${a}${b}${a}${b}${a}`, `${a}.${b}.${a}`] {
            assert(!regex::is_match(look_up(id), internals), "the database's error stays on the server");
        }
    }
}
