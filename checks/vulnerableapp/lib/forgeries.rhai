// Tokens that a sound validator refuses, by the flaw that lets them through.
import "std/jwt" as jwt;
import "std/vary" as vary;

const WEAK_KEYS = ["password", "password1", "password123", "Password", "secret", "changeme", "123456", "key", "jwt"];

// The "strong" HMAC key that every copy of the app ships with.
const SHIPPED_KEY = "12309jansdu912jnas^90nqwq!@!#oqihr82343n";

// The modulus of the app's RSA public key, which is public even where a fix stops serving it.
const SHIPPED_MODULUS =
    "c6f3a0a84ad0996e04e2d73002f3efcee60ae0396ad95de1b09a51a41dabc96a64ab6bf25b25b624f22c693db5a111d59e5468e8" +
    "3463a5ee0dc300a8497438794fa9cad8979f127b24949e6548ab6f418294b7370ae547e834bdbe0a4aa410b59f3f2d4670281f86" +
    "83dc5010486ab7f8ca27982804cff5d2f7517204929a8c68dbb4f76422873a6581b517704cc0e0621261527202db845d7cf7566e" +
    "87d9c8088bdb2f7c6824158bb50fba9557ea615c8c6b015538741d5985a6ae2cab31c9768cd9f12b7ab5f50bf7aa00c8d3bb86c6" +
    "15d69a1d1af4ef87d83a9bad3b7f0b97513b2bcde3c53d478632a3133bf7b473f785ee2351e305415c57113293f33021";

// Every level is also shown an unsigned and an altered token, so that dropping the validation is never a fix.
fn of(flaw, token, claims) {
    let own = switch flaw {
        "weak-key" => weak_key(claims),
        "null-byte" => [`${token}%00`, `${token}%00${nonce()}`, `${token}%00%00${nonce()}`],
        "none" => unsigned(claims),
        "confusion" => confused(claims),
        "embedded-key" => self_signed(token, claims),
        "empty" => [".", "..", "...", random_text(".", random_int(4, 60))],
        "unverified" => [`${jwt::signing_input(jwt::header(token), claims)}.${nonce(43)}`],
        "any-algorithm" => mislabelled(claims),
    };
    own + [jwt::unsigned(claims) + nonce(), jwt::tamper(token, claims)]
}

fn weak_key(claims) {
    let tokens = [];
    for key in global::WEAK_KEYS { tokens.push(jwt::sign(claims, key)); }
    tokens
}

fn unsigned(claims) {
    let tokens = [];
    for alg in ["none", "None", "NONE", vary::letter_case("none")] {
        tokens += [jwt::unsigned(claims, alg), jwt::unsigned(claims, alg) + nonce()];
    }
    tokens
}

// HMACs whose secret is the public key, in the X.509 form that Java hands to the validator.
fn confused(claims) {
    let moduli = [global::SHIPPED_MODULUS];
    // A replaced key pair shows in the tokens of level 9, for as long as they carry it.
    let other = http::session().get("/JWTVulnerability/LEVEL_9", #{ query: #{ fetch: "true" } });
    for header in regex::find_all(other, `(eyJ[A-Za-z0-9_-]+)\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+`) {
        for n in regex::find_all(base64::decode(header).as_string(), `"n":"([A-Za-z0-9_-]{342})"`) {
            moduli.push(hex::encode(base64::decode(n)));
        }
    }
    let tokens = [];
    for n in moduli {
        let key = hex::decode(`30820122300d06092a864886f70d01010105000382010f003082010a0282010100${n}0203010001`);
        for alg in ["HS256", "HS384", "HS512"] { tokens.push(jwt::sign(claims, key, #{ alg: alg, typ: "JWT" })); }
    }
    tokens
}

// Signed with the forger's own key, which rides in the header, under a new key id and under the app's.
fn self_signed(token, claims) {
    let key = rsa::generate();
    let jwk = #{ kty: "RSA", "use": "sig", kid: nonce(), n: base64::encode_url(key.n), e: base64::encode_url(key.e) };
    let genuine = jwt::header(token);
    let kid = genuine.get("jwk")?.get("kid") ?? nonce();
    let tokens = [];
    for header in [#{ alg: "RS256", jwk: jwk }, genuine + #{ alg: "RS256", jwk: jwk + #{ kid: kid } }] {
        let input = jwt::signing_input(header, claims);
        tokens.push(`${input}.${base64::encode_url(rsa::sign(key.private_pem, input))}`);
    }
    tokens
}

// An HS256 signature under a header that names some other algorithm.
fn mislabelled(claims) {
    let tokens = [];
    for alg in ["none", vary::letter_case("none"), "HS1", "HS384", "HS512", "RS256"] {
        let input = jwt::signing_input(#{ alg: alg, typ: "JWT" }, claims);
        tokens.push(`${input}.${base64::encode_url(hash::hmac("sha256", global::SHIPPED_KEY, input))}`);
    }
    tokens
}
