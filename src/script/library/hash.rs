//! `hash::`.

use hmac::digest::block_api::BlockSizeUser;
use hmac::{KeyInit, Mac, SimpleHmac};
use md5::Md5;
use rhai::{Blob, Dynamic, Module};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::native::{Context, Fallible, bytes_of, misuse};

pub fn module() -> Module {
    let mut module = Module::new();
    module.set_native_fn("md5", digest::<Md5>);
    module.set_native_fn("sha1", digest::<Sha1>);
    module.set_native_fn("sha256", digest::<Sha256>);
    module.set_native_fn("sha512", digest::<Sha512>);
    module.set_native_fn("hmac", |ctx: Context, algorithm: &str, key: Dynamic, data: Dynamic| {
        let mac = match algorithm {
            "md5" => mac::<Md5>,
            "sha1" => mac::<Sha1>,
            "sha256" => mac::<Sha256>,
            "sha384" => mac::<Sha384>,
            "sha512" => mac::<Sha512>,
            _ => return Err(misuse(&ctx, format!("{algorithm:?} is not md5, sha1, sha256, sha384 or sha512"))),
        };
        Ok(mac(&bytes_of(&ctx, &key)?, &bytes_of(&ctx, &data)?))
    });
    module
}

fn digest<D: Digest>(ctx: Context, data: Dynamic) -> Fallible<Blob> {
    Ok(D::digest(bytes_of(&ctx, &data)?).to_vec())
}

fn mac<D: Digest + BlockSizeUser>(key: &[u8], data: &[u8]) -> Blob {
    let mac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(data).finalize().into_bytes().to_vec()
}
