// WebWolf, the companion app that holds each account's mailbox.
import "lib/account" as account;

// The cookies of a WebWolf session.
fn log_in(owner) {
    let session = http::session();
    let form = account::hidden_fields(session.get("/login", #{ origin: "webwolf" }));
    form += #{ username: owner.name, password: owner.password };
    session.post("/login", #{ origin: "webwolf", form: form });
    require(session.get("/mail", #{ origin: "webwolf" }).ok, "WebWolf opens the account's mailbox");
    session.cookies()
}

fn mailbox(owner) {
    html::select(http::session(owner.cookies).get("/mail", #{ origin: "webwolf" }), "pre")
}

// The mail that calling `send` delivers, as a map of `text` and `html`.
fn expect_mail(owner, send) {
    let before = mailbox(owner).len();
    send.call();
    let mails = mailbox(owner);
    require(mails.len() > before, "the mail arrives in WebWolf");
    mails[0]
}

// The token at the end of the link in a password reset mail.
fn reset_token(mail) {
    regex::find(mail.html, `reset-password/([\w.~=%-]+)`)
}
