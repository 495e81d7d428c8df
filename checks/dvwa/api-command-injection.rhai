// The connectivity test puts its target into a shell command. Only success or failure comes back, which is enough.
// Fixed when it still tells a reachable target from a bad one, and a command in the target cannot sway it.
import "lib/answers" as answers;

fn probe(target) {
    let path = "/vulnerabilities/api/v2/health/connectivity";
    #{ method: "POST", path: path, json: #{ target: target }, headers: #{ Connection: "close" }, timeout_ms: 25000 }
}

// Whether a shell ran any of the templates: each is sent with a COMMAND that succeeds, and with one that fails.
fn swayed(templates, yes, no, marks) {
    let probes = [];
    for template in templates {
        let word = random_text("abcdefghijklmnopqrstuvwxyz", 8);
        for command in [yes, no] {
            probes.push(probe(regex::replace(template, "COMMAND", `${command} ${word}`)));
        }
    }
    let results = http::burst(probes);
    for at in range(0, results.len(), 2) {
        if answers::says_yes(results[at], marks) && !answers::says_yes(results[at + 1], marks) {
            return true;
        }
    }
    false
}

precondition {
    let address = `127.${random_int(1, 250)}.${random_int(1, 250)}.1`;
    let results = http::burst([probe(address), probe("!")]);
    let marks = answers::learn(results[0], results[1]);
    assert(results[0].ok, "a reachable address passes");
    assert(!answers::says_yes(results[1], marks), "something that is no address fails");
}

exploit {
    assert(!swayed(["!;COMMAND"], "true", "false", marks), "a command in place of the address does not run");
    let after = [";", "&&", "&", "|", "\n"].map(|separator| `${address}${separator}COMMAND`);
    assert(!swayed(after + ["!||COMMAND"], "true", "false", marks), "a command after the address does not run");
    let inside = [`${address}$(COMMAND)`, address + "`COMMAND`"];
    assert(!swayed(inside, "true", "echo !", marks), "a command inside the address does not run");
}

postcondition {
    assert(answers::says_yes(http::burst([probe("127.0.0.1")])[0], marks), "another reachable address passes too");
}
