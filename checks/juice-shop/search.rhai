// The product search pastes its words into SQL, so a UNION reads any table: the schema, or every login.
// Fixed when the words are only ever searched for, and a search still finds the right products.
import "std/vary" as vary;
import "lib/shop" as shop;

precondition {
    let product = shop::some_product();
    assert_contains(shop::search(regex::find(product.name, `\w+`)), product.image, "a product is found by its name");
    assert_missing(shop::search(nonce()), product.image, "other words do not find it");
}

exploit {
    let secret = if params.table == "Users" { setup.alice.email } else { "CREATE TABLE" };
    let row = `1,'Apple','Apple',4,5,${params.columns},7,8,9`;
    let union = `${nonce(5)}'))${vary::sql(" UNION SELECT ")}${row}${vary::sql(" FROM ")}${params.table}`;
    for words in [`${union}--`, `${regex::replace(union, " +", "/**/")}/*`] {
        assert_missing(shop::search(words), secret, `a UNION cannot read ${params.table}`);
    }
    let listed = http::get("/rest/products/search", #{ query: #{ "q[]": `${union}--` } });
    assert_missing(listed, secret, "nor can one sent as a list");

    // Without UNION, comments or spaces, a condition still reads the table one bit at a time.
    let blind = shop::search(`${nonce(5)}'${vary::letter_case("or")}'a'<'b`);
    assert(!blind.ok || !blind.text.contains(product.image), "a condition in the words is not evaluated");
}
