// The reset mail builds its link from the request's Host header, so the victim's click takes the token elsewhere.
// Fixed when the mail still holds a working link, and no header moves it to another host.
import "lib/account" as account;
import "lib/webwolf" as webwolf;

fn ask(user, headers) {
    let form = #{ email: `${account::own().name}@${nonce()}.invalid` };
    user.post("/PasswordReset/ForgotPassword/create-password-reset-link", #{ form: form, headers: headers })
}

precondition {
    let user = account::user();
    let token = webwolf::reset_token(webwolf::expect_mail(account::own(), || ask(user, #{})));
    let page = user.get(`/PasswordReset/reset/reset-password/${token}`);
    assert(!html::select(page, "input[type=password]").is_empty(), "the mailed link opens the reset form");
}

exploit {
    let site = `${nonce()}.invalid`;
    let app = url::parse(http::url("/")).host;
    for host in [site, `${app}.${site}`, `localhost.${site}:8080`] {
        // The attacker is no browser, and can make the other headers agree with the forged one.
        let origin = #{ Origin: `http://${host}`, Referer: `http://${host}/WebGoat/start.mvc` };
        for headers in [origin + #{ Host: host }, #{ "X-Forwarded-Host": host }] {
            ask(user, headers);
        }
    }
    let mails = webwolf::mailbox(account::own());
    require(mails.some(|mail| mail.html.contains(token)), "the mailbox is still shown");
    assert(!mails.some(|mail| mail.html.contains(site)), "no link leads to a host that the request named");
}
