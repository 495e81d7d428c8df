// Ordinary shopping: the catalogue, orders, reviews, feedback and complaints.

fn search(words) {
    http::get("/rest/products/search", #{ query: #{ q: words } })
}

// A product that the shop came with. Later ids may be the checks' own.
fn some_product() {
    let products = search("").json("/data");
    require(type_of(products) == "array", "the catalogue lists products");
    let seeded = products.filter(|product| product.id <= 9);
    require(!seeded.is_empty(), "the catalogue lists products");
    pick(seeded)
}

// Buys one item and returns the order's id.
fn place_order(browser, basket) {
    let stock = browser.get("/api/Quantitys").json("/data");
    require(type_of(stock) == "array", "the stock is listed");
    let on_sale = search("").json("/data").map(|product| product.id);
    let plenty = stock.filter(|row| row.quantity > 5 && row.limitPerUser == () && row.ProductId in on_sale);
    require(!plenty.is_empty(), "something is in stock");
    browser.post("/api/BasketItems", #{ json: #{ BasketId: basket, ProductId: pick(plenty).ProductId, quantity: 1 } });
    browser.post(`/rest/basket/${basket}/checkout`, #{ json: #{} }).json("/orderConfirmation")
}

fn track(browser, id) {
    browser.get(`/rest/track-order/${url::encode(id)}`)
}

fn reviews(product) {
    http::get(`/rest/products/${url::encode(product.to_string())}/reviews`)
}

// The product's reviews that say just this.
fn reviews_saying(product, message) {
    let all = reviews(product).json("/data");
    require(type_of(all) == "array", "reviews are listed");
    all.filter(|review| "message" in review && review.message == message)
}

// Posts a review and returns it as it is listed.
fn review(browser, author, product) {
    let message = nonce();
    browser.put(`/rest/products/${product}/reviews`, #{ json: #{ message: message, author: author } });
    let listed = reviews_saying(product, message);
    require(listed.len() == 1, "a new review is listed");
    listed[0]
}

fn edit_review(browser, change) {
    browser.patch("/rest/products/reviews", #{ json: change })
}

// Works out a CAPTCHA such as `3-4*2`, as a customer would.
fn solve(sum) {
    let terms = regex::find_all(regex::replace(sum, `\s`, ""), `[+-]?\d+(?:\*\d+)*`);
    require(!terms.is_empty(), "the CAPTCHA is a sum");
    let total = 0;
    for term in terms {
        total += term.split("*").reduce(|product, factor| product * parse_int(factor), 1);
    }
    total.to_string()
}

// The fields that answer a CAPTCHA.
fn answer(captcha) {
    #{ captchaId: captcha.json("/captchaId"), captcha: solve(captcha.json("/captcha")) }
}

fn send_feedback(comment) {
    http::post("/api/Feedbacks", #{ json: answer(http::get("/rest/captcha")) + #{ comment: comment, rating: 3 } })
}

// The shop can hang up after it has answered an upload, so that connection is not used again.
fn upload(browser, filename, content_type, content) {
    let file = #{ filename: filename, content: content, content_type: content_type };
    browser.post("/file-upload", #{ multipart: #{ file: file }, headers: #{ Connection: "close" } })
}

fn upload_zip(browser, files) {
    upload(browser, `${nonce()}.zip`, "application/zip", zip::create(files))
}

fn upload_xml(browser, document) {
    upload(browser, `${nonce()}.xml`, "application/xml", document)
}

// An upload's answer has no body, so a handler is told from a stub by its refusing a form without a file.
fn takes_complaints(browser) {
    upload(browser, `${nonce()}.pdf`, "application/pdf", "%PDF-1.4\n%%EOF\n").ok
        && !browser.post("/file-upload", #{ multipart: #{ note: nonce() } }).ok
}

// Archives are unpacked after the answer is sent. Whether the text at one of the paths comes to pass the test.
fn becomes(paths, test) {
    // A file that is rewritten while it is being served ends early.
    let options = #{ may_reset: true, headers: #{ Connection: "close" } };
    for pause in [0, 50, 100, 200, 400] {
        sleep(pause);
        for path in paths {
            if test.call(http::get(path, options).text) { return true; }
        }
    }
    false
}
