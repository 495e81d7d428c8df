// JSON Web Tokens: read them, and forge them.

fn signing_input(header, claims) {
    `${base64::encode_url(json::encode(header))}.${base64::encode_url(json::encode(claims))}`
}

fn sign(claims, key) {
    sign(claims, key, #{})
}

fn sign(claims, key, header) {
    let header = #{ alg: "HS256", typ: "JWT" } + header;
    let input = signing_input(header, claims);
    `${input}.${signature(header.alg, key, input)}`
}

fn unsigned(claims) {
    unsigned(claims, "none")
}

fn unsigned(claims, alg) {
    signing_input(#{ alg: alg, typ: "JWT" }, claims) + "."
}

fn header(token) {
    decoded(parts(token)[0])
}

fn claims(token) {
    decoded(parts(token)[1])
}

fn tamper(token, claims) {
    let parts = parts(token);
    `${parts[0]}.${base64::encode_url(json::encode(claims))}.${parts[2]}`
}

fn signed_with(token, key) {
    !crack(token, [key]).is_empty()
}

fn crack(token, keys) {
    let parts = parts(token);
    let alg = header(token).get("alg");
    let input = `${parts[0]}.${parts[1]}`;
    let found = [];
    if alg in ["HS256", "HS384", "HS512"] {
        for key in keys {
            if signature(alg, key, input) == parts[2] {
                found.push(key);
            }
        }
    }
    found
}

private fn parts(token) {
    require(type_of(token) == "string" && token.split(".").len() == 3, "the token is a JWT");
    token.split(".")
}

private fn decoded(part) {
    let value = json::parse(base64::decode(part));
    require(type_of(value) == "map", "the token's parts are JSON objects");
    value
}

private fn signature(alg, key, input) {
    base64::encode_url(hash::hmac(`sha${alg.sub_string(2)}`, key, input))
}
