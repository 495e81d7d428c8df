// The validator takes a token that the app never issued. `flaw` names the way, and lib/forgeries builds the tokens.
// Fixed when the app's own token is still valid and none of the forgeries is.
import "lib/app" as app;
import "lib/forgeries" as forgeries;
import "lib/tokens" as tokens;

precondition {
    let issued = tokens::issue();
    let ways = params.ways.filter(|way| app::accepted(tokens::show(issued, way, issued.token)));
    assert(ways.len() > 0, "the app's own token is valid");
}

exploit {
    for forged in forgeries::of(params.flaw, issued.token, tokens::claims(issued)) {
        for way in ways {
            assert(!app::accepted(tokens::show(issued, way, forged)), "a forged token is not valid");
        }
    }
}
