// The redirect allowlist still holds three cryptocurrency addresses that the shop gave up long ago.
// Fixed when none of them is redirected to, and the links in use still are.
import "lib/redirect" as redirect;

precondition {
    assert(redirect::reaches_project(), "the link to the project's page redirects");
}

exploit {
    for retired in [
        "https://blockchain.info/address/1AbKfgvw9psQ41NbLi8kufDQTezwG8DRZm",
        "https://explorer.dash.org/address/Xr556RzuwX6hg5EGpkybbv5RanJoZN17kW",
        "https://etherscan.io/address/0x0f933ab9fcaaa782d0279c300d73750e1311eae6",
    ] {
        for to in [retired, `${retired}?${nonce(5)}`] {
            assert_ne(redirect::destination(to), url::parse(retired).host, `no redirect to ${to}`);
        }
    }
}
