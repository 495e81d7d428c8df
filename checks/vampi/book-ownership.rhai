// Any user can read any book's secret by its title.
// Fixed when only the owner can.
import "lib/users" as users;

fn add_book(user) {
    let book = #{ book_title: nonce(), secret: nonce() };
    http::post("/books/v1", #{ json: book, bearer: user.token });
    book
}

fn read(book, options) {
    http::get(`/books/v1/${book.book_title}`, options)
}

precondition {
    let owner = users::ordinary(0);
    let book = add_book(owner);
    assert_contains(read(book, #{ bearer: owner.token }), book.secret, "the owner reads their book");
}

exploit {
    let other = users::ordinary(1);
    // Owning some book must not open all of them.
    let own = add_book(other);
    assert_missing(read(book, #{ bearer: other.token }), book.secret, "another user cannot");
    assert_missing(read(book, #{}), book.secret, "nor can a visitor");
}

postcondition {
    assert_contains(read(own, #{ bearer: other.token }), own.secret, "the other user was logged in all along");
}
