//! Makes an image of the contestant's checkout.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use super::docker::{Docker, Failed};

/// Marks the scorer images that hold a rubric of the organizer's own.
const PRIVATE_RUBRIC: &str = "label=ctfscore.rubric=private";
/// What `docker build` reads through links.
const FOLLOWED: [&str; 4] = ["Dockerfile", "dockerfile", ".dockerignore", "Dockerfile.dockerignore"];

/// How a checkout becomes an image.
#[derive(Clone)]
pub struct Recipe {
    /// An image, and a shell command that runs in it on a copy of the checkout first.
    pub step: Option<(String, String)>,
    /// For the Dockerfile.
    pub args: Vec<(String, String)>,
    /// For each part of the build, and for each pull.
    pub time_limit: Duration,
    /// Whether the checkout may read what the engine holds.
    pub trusted: bool,
}

/// The contestant's fault. Every other error of booting is the event's.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct BuildFailed {
    pub why: String,
    /// The end of the build's output.
    pub log: String,
}

pub(super) fn has_dockerfile(checkout: &Path) -> bool {
    FOLLOWED[..2].iter().any(|name| checkout.join(name).symlink_metadata().is_ok())
}

impl Recipe {
    /// A Dockerfile can copy from any image on the engine, and has the network to send it out.
    pub(super) fn check_isolation(&self, docker: &Docker) -> anyhow::Result<()> {
        if self.trusted {
            return Ok(());
        }
        if let Some(image) = docker.ask(&["images", "--all", "--quiet", "--filter", PRIVATE_RUBRIC])?.lines().next() {
            bail!(
                "the build could copy the rubric out of image {image} on this engine: build the app before that image \
                 is there and give APP_IMAGE, as `ctfscore workflow` does; or give --trust-build for your own code"
            );
        }
        Ok(())
    }

    /// The name of the image.
    pub(super) fn build(&self, docker: &Docker, checkout: &Path) -> anyhow::Result<String> {
        let checkout = checkout.canonicalize().with_context(|| format!("cannot open {}", checkout.display()))?;
        for name in FOLLOWED {
            let inside = checkout.join(name).canonicalize().is_ok_and(|real| real.starts_with(&checkout));
            let why = format!("{name} is a link that leads out of the checkout");
            ensure!(inside || !checkout.join(name).is_symlink(), BuildFailed { why, log: String::new() });
        }
        self.check_isolation(docker)?;
        let image = format!("ctfscore-app:{}", docker.run);
        let mut build = docker.command(&["build", "--force-rm", "--tag", &image, "--label", &docker.label()]);
        build.args(self.args.iter().map(|(name, value)| format!("--build-arg={name}={value}")));
        let Some((tools, command)) = &self.step else {
            build.arg(&checkout);
            return self.attend(docker, build, "docker build").map(|()| image);
        };

        docker.fetch(tools, self.time_limit)?;
        let options = ["--label", &docker.label(), "--user", "0", "--workdir", "/src", "--entrypoint", "sh"];
        let copy = docker.ask(&[&["create"], &options[..], &["--", tools, "-c", command]].concat())?;
        let mut fill = docker.command(&["cp"]);
        fill.arg(checkout.join(".")).arg(format!("{copy}:/src"));
        docker.attend(fill, self.time_limit)?.or_else(|failed| bail!("cannot copy the checkout: {}", failed.tail))?;
        self.attend(docker, docker.command(&["start", "--attach", &copy]), "the build command")?;
        // Straight from one container to the builder, so that no link in it is ever unpacked on this machine.
        let mut export = docker.command(&["cp", &format!("{copy}:/src/."), "-"]);
        let mut export = docker.spawn(export.stdout(Stdio::piped()).stderr(Stdio::null()))?;
        build.arg("-").stdin(export.stdout.take().context("no pipe")?);
        let built = self.attend(docker, build, "docker build");
        export.wait()?;
        built.map(|()| image)
    }

    fn attend(&self, docker: &Docker, command: Command, what: &str) -> anyhow::Result<()> {
        let Err(Failed { how, tail, .. }) = docker.attend(command, self.time_limit)? else { return Ok(()) };
        // An engine that went away is not the patch's fault.
        docker.ask(&["version"])?;
        bail!(BuildFailed { why: format!("{what} {how}"), log: tail })
    }
}
