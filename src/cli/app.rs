//! The app under test: the options that name it, and bringing it up.

use std::net::TcpListener;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

use super::boot::{BootOptions, boot, booted_url};
use super::options::{setting, variable};
use crate::boot::{LocalProcess, Rung, Setup};
use crate::net::Origin;
use crate::rubric::Target;
use crate::runner::{App, origins_of};

/// An author has started the app already, so a wrong URL should not take long to say so.
const ALREADY_UP: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct AppOptions {
    /// The target; not needed when the rubric has only one [env: TARGET]
    #[arg(long)]
    target: Option<String>,
    /// Where the app answers, with its path prefix if it has one [env: APP_URL]
    #[arg(long, value_name = "URL")]
    app_url: Option<Origin>,
    /// Where a companion origin of the manifest answers; repeatable
    #[arg(long, value_name = "NAME=URL", value_parser = named_origin)]
    origin: Vec<(String, Origin)>,
    /// The app's source, for its Dockerfile and for checks that read it
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
}

impl AppOptions {
    pub fn target(&self) -> Option<String> {
        self.target.clone().or_else(|| variable("TARGET"))
    }

    pub fn url(&self) -> anyhow::Result<Option<Origin>> {
        setting(self.app_url.clone(), "APP_URL")
    }

    /// The app at `url`, not yet known to be up.
    pub fn app(&self, target: &Target, url: Origin, checkout: Option<&Path>) -> anyhow::Result<App> {
        App::new(target, origins_of(target, url, &self.origin)?, checkout)
    }
}

/// For authors, who trust the app.
#[derive(clap::Args)]
pub struct TrustedApp {
    #[command(flatten)]
    pub options: AppOptions,
    /// Run the app with this shell command, and stop it afterwards. It gets its port in PORT
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// How long an app that ctfscore starts may take to become healthy
    #[arg(long, value_name = "MS", default_value = "120000")]
    start_ms: NonZeroU64,
    #[command(flatten)]
    boot: BootOptions,
}

impl TrustedApp {
    /// A healthy app. `source` replaces the workspace, and is where the start command runs.
    ///
    /// The error is an `Abort` when the app is at fault.
    pub fn bring_up(&self, target: &Target, source: Option<&Path>) -> anyhow::Result<App> {
        let checkout = source.or(self.options.workspace.as_deref());
        let (given, setup) = (self.options.url()?, self.boot.setup(true)?);
        // An author who names a local address has the app running there, whatever the workspace holds.
        let is_up = given.as_ref().is_some_and(Setup::is_outside) && source.is_none() && setup.app_image.is_none();
        let rung = setup.rung(target, checkout).filter(|_| self.start.is_none() && !self.boot.no_boot && !is_up);
        let url = match given {
            None if self.start.is_some() => free_url(target)?,
            None if rung.is_some() => booted_url(target)?,
            url => url
                .context("say where the app is with --app-url, or start it with --start, --app-image or --workspace")?,
        };
        let mut app = self.options.app(target, url, checkout)?;
        app.start_time = Duration::from_millis(self.start_ms.get());
        match (&self.start, rung) {
            (Some(command), _) => {
                let process = LocalProcess::start(command, checkout.unwrap_or(Path::new(".")), &app.origins.app)?;
                app.supervisor = Some(Box::new(process));
            }
            (None, None | Some(Rung::Image(_))) if source.is_some() => {
                bail!("the patched source needs --start, or a Dockerfile and no APP_IMAGE")
            }
            (None, Some(rung)) => boot(&setup, rung, target, &mut app)?,
            (None, None) => app.start_time = ALREADY_UP,
        }
        app.await_start()?;
        Ok(app)
    }
}

/// A loopback URL on a free port, with the prefix of the manifest's `url`.
fn free_url(target: &Target) -> anyhow::Result<Origin> {
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let usual = target.url.as_deref().unwrap_or("http://app").parse::<Origin>();
    usual.and_then(|url| url.sibling(Some("127.0.0.1"), Some(port), url.prefix())).map_err(anyhow::Error::msg)
}

fn named_origin(text: &str) -> Result<(String, Origin), String> {
    let (name, url) = text.split_once('=').ok_or("write NAME=URL")?;
    Ok((name.to_owned(), url.parse()?))
}
