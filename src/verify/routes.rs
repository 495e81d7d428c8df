//! The routes that an exploit uses, for a challenge that names no `feature`.

use crate::net::Request;
use crate::rubric::Route;

/// Compares the requests of two seeds, in order: a segment that differs is a wildcard.
pub fn inferred(first: &[&Request], second: &[&Request]) -> Vec<Route> {
    let mut routes = Vec::new();
    for (index, request) in first.iter().enumerate() {
        let twin = second.get(index).filter(|twin| twin.method == request.method).unwrap_or(request);
        let route = Route::new(request.method.as_str(), &pattern(request.path(), twin.path()));
        if !routes.contains(&route) {
            routes.push(route);
        }
    }
    routes
}

fn pattern(a: &str, b: &str) -> String {
    let pairs = || a.split('/').zip(b.split('/'));
    let segments: Vec<_> = if a.split('/').count() == b.split('/').count() {
        pairs().map(|(a, b)| if a == b { a } else { "*" }).collect()
    } else {
        let shortest = pairs().count();
        pairs().take(shortest - 1).take_while(|(a, b)| a == b).map(|(a, _)| a).chain(["**"]).collect()
    };
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_varies_becomes_a_wildcard() {
        assert_eq!(pattern("/notes/17/edit", "/notes/18/edit"), "/notes/*/edit");
        assert_eq!(pattern("/files/../a", "/files/../../b"), "/files/../**");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_pattern_matches_both_paths(a in "(/[ab]{0,2}){1,4}", b in "(/[ab]{0,2}){1,4}") {
            let route = Route::new("GET", &pattern(&a, &b));
            prop_assert!(route.matches("GET", &a) && route.matches("GET", &b), "{route}");
        }
    }
}
