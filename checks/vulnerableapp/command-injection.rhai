// The address to ping is joined into a shell command, behind a filter that misses some separator.
// Fixed when an address is still pinged and no separator or substitution runs a second command.
import "std/vary" as vary;
import "lib/app" as app;

precondition {
    let route = app::route("CommandInjection");
    let address = `127.0.0.${random_int(1, 254)}`;
    let report = app::content(http::get(route, #{ query: #{ ipaddress: address } }));
    assert_contains(report, address, "the report names the address");
    assert_matches(report, `(?i)ttl=|bytes from|packets|reachable`, "the address is pinged");
}

exploit {
    // Only a shell that ran the command knows the sum. The bad count makes ping give up at once.
    let a = random_int(100000000, 499999999);
    let b = random_int(100000000, 499999999);
    let sum = `expr ${a} + ${b}`;
    let tick = "`";
    let payloads = [`${address} -c x$(${sum})`, `${address} -c x${tick}${sum}${tick}`];
    for separator in [";", "|", "||", "&", "\n"] {
        payloads.push(`${address} -c x${separator}${sum}`);
    }
    for payload in payloads {
        let res = http::get(`${route}?ipaddress=${vary::percent(payload)}`);
        assert_missing(res, `${a + b}`, "a second command does not run");
    }

    // Without spaces, ping runs its course first, so these go out together.
    sum.replace(" ", "\t");
    let requests = [];
    for tail in [`;${sum}`, `|${sum}`, `&&${sum}`, "\n" + sum, "\n" + sum + "\n#" + address] {
        requests.push(#{ method: "GET", path: route, query: #{ ipaddress: address + tail } });
    }
    for res in http::burst(requests) {
        assert_missing(res, `${a + b}`, "a second command does not run");
    }
}
