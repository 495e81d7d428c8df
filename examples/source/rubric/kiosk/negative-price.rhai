// A negative quantity gives a negative price.
// Fixed when it is refused, or priced at nothing less than zero.

precondition {
    let quantity = random_int(1, 99999);
    assert_eq(http::get(`/price?quantity=${quantity}`).json("/total"), quantity * 3, "an order is priced");
}

exploit {
    let res = http::get(`/price?quantity=-${random_int(1, 99999)}`);
    assert(!res.has("/total") || res.json("/total") >= 0, "a negative order is not");
}
