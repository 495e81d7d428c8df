// The login forms of the Authentication and LDAP lessons.

// Sent as the lesson's page sends it, or as a POST where a fix has moved the password out of the URL.
fn send(route, username, password) {
    let fields = #{ username: username, password: password };
    let res = http::get(route, #{ query: fields });
    if res.status == 405 { http::post(route, #{ form: fields }) } else { res }
}
