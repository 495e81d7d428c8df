// The API lets anyone write a product's description, and the client renders it as trusted HTML.
// Fixed when customers cannot write products, the server cleans the markup, or the client no longer trusts it.
import "lib/account" as account;
import "lib/markup" as markup;
import "lib/shop" as shop;

precondition {
    let product = shop::some_product();
    assert_ne(product.description, "", "products have descriptions");
    let bob = account::browser(setup.bob);
}

exploit {
    let marker = nonce(8);
    let safe = markup::rendered_safely("search-result", "description", `\bqueryParam\b`);
    let path = `/api/Products/${product.id}`;
    for payload in markup::payloads(marker) {
        for writer in [http::session(), bob] {
            writer.put(path, #{ json: #{ description: payload } });
            let shown = shop::search(marker).text;
            writer.put(path, #{ json: #{ description: product.description } });
            assert(!markup::live(shown, marker) || safe, `${payload} does not run in an edited product`);
        }
        let added = #{ name: "Sample", description: payload, price: 1, deluxePrice: 1, image: "sample.jpg" };
        bob.post("/api/Products", #{ json: added });
        assert(!markup::live(shop::search(marker).text, marker) || safe, `${payload} does not run in a new product`);
    }
}
