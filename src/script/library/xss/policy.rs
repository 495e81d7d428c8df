//! What a page's Content-Security-Policy says about inline code.

/// A piece of inline code, as a policy tells them apart.
#[derive(Clone, Copy)]
pub enum Inline<'a> {
    Script { nonce: Option<&'a str> },
    Handler,
    Url,
}

/// Every policy in force. Code runs only when each of them allows it.
#[derive(Clone, Default)]
pub struct Policies<'a>(Vec<&'a str>);

impl<'a> Policies<'a> {
    /// One header may hold several policies, with commas between.
    pub fn from_header(value: &'a str) -> Self {
        Self(value.split(',').collect())
    }

    pub fn add(&mut self, policy: &'a str) {
        self.0.push(policy);
    }

    /// Whether `sandbox` turns scripts off. Browsers obey that directive in a header only.
    pub fn sandboxed(&self) -> bool {
        self.0.iter().filter_map(|policy| directive(policy, "sandbox")).any(|flags| !allows_scripts(flags))
    }

    pub fn allow(&self, code: Inline) -> bool {
        let specific = if matches!(code, Inline::Handler) { "script-src-attr" } else { "script-src-elem" };
        self.0.iter().all(|policy| {
            let sources = [specific, "script-src", "default-src"].iter().find_map(|name| directive(policy, name));
            sources.is_none_or(|sources| sources_allow(sources, code))
        })
    }
}

/// Whether sandbox flags, of a policy or a frame, leave scripts on.
pub fn allows_scripts(flags: &str) -> bool {
    flags.split_ascii_whitespace().any(|flag| flag.eq_ignore_ascii_case("allow-scripts"))
}

/// The value of the first directive of that name; later ones are ignored.
fn directive<'a>(policy: &'a str, name: &str) -> Option<&'a str> {
    policy.split(';').map(str::trim).find_map(|directive| {
        let (found, value) = directive.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((directive, ""));
        found.eq_ignore_ascii_case(name).then_some(value)
    })
}

fn sources_allow(sources: &str, code: Inline) -> bool {
    let (mut unsafe_inline, mut overridden) = (false, false);
    for source in sources.split_ascii_whitespace().filter_map(|source| source.strip_prefix('\'')?.strip_suffix('\'')) {
        let Some((kind, value)) = source.split_once('-').filter(|(_, value)| is_base64(value)) else { continue };
        match (kind.to_ascii_lowercase().as_str(), code) {
            ("nonce", Inline::Script { nonce }) if nonce == Some(value) => return true,
            // A listed hash cannot be that of code holding a fresh marker.
            ("nonce" | "sha256" | "sha384" | "sha512", _) => overridden = true,
            ("strict", _) => overridden |= value.eq_ignore_ascii_case("dynamic"),
            ("unsafe", _) => unsafe_inline |= value.eq_ignore_ascii_case("inline"),
            _ => {}
        }
    }
    unsafe_inline && !overridden
}

/// Browsers ignore a nonce or a hash that is not.
fn is_base64(value: &str) -> bool {
    let digits = value.trim_end_matches('=');
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: Inline = Inline::Script { nonce: None };

    fn allows(header: &str, code: Inline) -> bool {
        Policies::from_header(header).allow(code)
    }

    #[test]
    fn the_most_specific_directive_decides() {
        assert!(allows("img-src 'none'", SCRIPT));
        assert!(!allows("default-src *", SCRIPT));
        assert!(!allows("script-src", SCRIPT));
        assert!(allows("default-src 'none'; SCRIPT-SRC 'Unsafe-Inline'; script-src 'none'", SCRIPT));
        let split = "script-src 'unsafe-inline'; script-src-attr 'none'";
        assert!(allows(split, SCRIPT) && allows(split, Inline::Url) && !allows(split, Inline::Handler));
    }

    #[test]
    fn a_nonce_a_hash_or_strict_dynamic_overrides_unsafe_inline() {
        for source in ["'nonce-a-B='", "'sha256-abc='", "'strict-dynamic'"] {
            assert!(!allows(&format!("script-src 'unsafe-inline' {source}"), SCRIPT), "{source}");
        }
        assert!(allows("script-src 'nonce-a-B='", Inline::Script { nonce: Some("a-B=") }));
        assert!(!allows("script-src 'nonce-a-B='", Inline::Script { nonce: Some("a-b=") }));
    }

    #[test]
    fn every_policy_must_agree() {
        assert!(!allows("script-src 'unsafe-inline', script-src 'self'", SCRIPT));
        assert!(Policies::from_header("img-src *, sandbox allow-forms").sandboxed());
        assert!(!Policies::from_header("sandbox allow-scripts").sandboxed());
    }
}
