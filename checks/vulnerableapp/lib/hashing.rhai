// The slow password hashes that the app's own Spring Security offers, as it writes them.

export const PASSWORDS = ["Tidal-Quartz7#Lantern", "Maple+Orbit4!Cinders"];

// `strong` matches a hash of at least the library's default cost. `hashes` are those of the two passwords, at a
// token cost where the hash itself names one, since a verifier follows what it names.
const SCHEMES = [
    #{
        strong: `^\$2[aby]\$(1\d|2\d|3[01])\$[./A-Za-z0-9]{53}$`,
        hashes: [
            "$2a$04$l4PKiXJQLHAnWBKvate.a.4.QUg8XOY4j1arujNW8F5.v2CPiJh/K",
            "$2a$04$fbPQBfpYT7g8aRK.w2le7uaPLqdsQgZvx8T37.FwzbrzUKcUF6g36",
        ],
    },
    #{
        strong: `^\$argon2id?\$v=19\$m=([4-9]\d{3}|[1-9]\d{4,}),t=\d+,p=\d+\$[\w+/]{11,}\$[\w+/]{22,}$`,
        hashes: [
            "$argon2id$v=19$m=64,t=1,p=1$1HHKfJfTVB1J2c/AACBYMg$OWT4WtimbXuLVMceCxA1oLU77EUfmVV9x1vozkbCh9E",
            "$argon2id$v=19$m=64,t=1,p=1$C/OYsz8U7h2Q9NX+n1+epg$WnXDTvQFDe6iTDnI2AEz+F2jMtKbSvpmMxwwAc+ce64",
        ],
    },
    // scrypt
    #{
        strong: `^\$([ef]|1[0-9a-f])[0-9a-f]{4}\$[\w+/=]{12,}\$[\w+/=]{24,}$`,
        hashes: [
            "$40801$XC1gQOo+oCEtnXtVdhP05g==$C6VJJ0rvkYZlgXl7+lpSp+00FzB5scR1Ma0mIH0Tg7I=",
            "$40801$XVO6aEW2B9JmolUcg0K1GA==$DITBA6dm5lVPzEckubOU3pkk09/F7QLR6NNtOOfKhPs=",
        ],
    },
    // PBKDF2 names no cost. These verify only under the library's defaults.
    #{
        strong: `^[0-9a-f]{80}$`,
        hashes: [
            "f21e32a9a7d819922e837ad51f9fea5a135ba02ab2c6628a2bf1ae878c129ea15b6306dd9e714153",
            "6827b705d8d0f52ca53c71944517d15eb01a3568649faa7191441aabdae353d76b36383e4d19d53d",
        ],
    },
];

// The hashes of PASSWORDS in the scheme of a stored value, or none when that value is no slow hash.
fn like(stored) {
    // A delegating encoder puts a label such as {bcrypt} in front.
    let label = regex::find(stored, `^(?:\{[^}]*\})?`);
    for scheme in global::SCHEMES {
        if regex::is_match(stored.sub_string(label.len()), scheme.strong) {
            return scheme.hashes.map(|digest| label + digest);
        }
    }
    []
}
