// The token is verified from the query string, so it ends up in histories, logs and Referer headers.
// Fixed when it is verified from the Authorization header, a cookie or a posted form, and no longer from the URL.
import "lib/tokens" as tokens;

precondition {
    let issued = tokens::issue();
    let ways = ["query", "bearer", "header", "cookie", "form"];
    assert(ways.some(|way| tokens::verifies(issued, way)), "a token can be verified");
}

exploit {
    assert(!tokens::verifies(issued, "query"), "a token in the URL is not used");
}

postcondition {
    ways.remove(0);
    assert(ways.some(|way| tokens::verifies(issued, way)), "a token can be verified from outside the URL");
}
