//! Getting a GPU adapter on a machine that has none.

use std::{
    path::Path,
    process::{Command, ExitStatus},
};

use crate::{
    Result,
    command::{capture, is_root, run, succeeded},
};

/// What a DriftEngine program prints when it finds no adapter, and an example, whose `main` returns it.
const NO_ADAPTER: [&str; 2] = ["no GPU adapter found", "Error: NoAdapter"];

const PACKAGES: [&str; 2] = ["mesa-vulkan-drivers", "libvulkan1"];

const ADVICE: &str = "\
no GPU adapter found. Install your GPU's driver, or Mesa's software Vulkan driver:
  Debian, Ubuntu   mesa-vulkan-drivers libvulkan1
  Fedora           mesa-vulkan-drivers vulkan-loader
  Arch             vulkan-swrast vulkan-icd-loader
Windows needs a Direct3D 12 or Vulkan driver, and macOS a GPU with Metal.";

/// Runs `command`, and once more after installing a driver if it found no adapter. Gives what it
/// printed.
pub fn run_with_adapter(command: &mut Command) -> Result<String> {
    run_or_install(command, install)
}

/// Like [`run_with_adapter`], but any other failure is left to the caller.
pub fn capture_with_adapter(command: &mut Command) -> Result<(ExitStatus, String)> {
    capture_or_install(command, install)
}

fn run_or_install(command: &mut Command, install: impl FnOnce() -> Result) -> Result<String> {
    let (status, text) = capture_or_install(command, install)?;
    succeeded(command, status).inspect_err(|_| eprint!("{text}"))?;
    Ok(text)
}

fn capture_or_install(
    command: &mut Command,
    install: impl FnOnce() -> Result,
) -> Result<(ExitStatus, String)> {
    let mut attempt = || -> Result<_> {
        let output = capture(command)?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok((output.status, text))
    };
    let (status, text) = attempt()?;
    if !status.success() && NO_ADAPTER.iter().any(|words| text.contains(words)) {
        install()?;
        return attempt();
    }
    Ok((status, text))
}

fn install() -> Result {
    if !Path::new("/etc/debian_version").exists() {
        return Err(ADVICE.into());
    }
    eprintln!(
        "No GPU adapter was found. Installing Mesa's software Vulkan driver: {}",
        PACKAGES.join(" ")
    );
    // One unreachable repository fails the update, yet the packages may well be in another.
    if let Err(error) = run(apt_get().arg("update")) {
        eprintln!("warning: {error}");
    }
    run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(PACKAGES))
        .map_err(|error| format!("{error}\n{ADVICE}").into())
}

fn apt_get() -> Command {
    let mut command = Command::new(if is_root() { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_engine_words_a_missing_adapter_as_expected() {
        let error = driftengine_pass::DeviceError::NoAdapter;
        assert!(error.to_string().contains(NO_ADAPTER[0]));
        assert_eq!(format!("Error: {error:?}"), NO_ADAPTER[1]);
    }

    #[cfg(unix)]
    #[test]
    fn only_a_missing_adapter_installs_a_driver() {
        let folder = tempfile::tempdir().unwrap();
        let driver = folder.path().join("driver");
        let failing_with = |message: &str| {
            let mut command = Command::new("sh");
            command.args(["-c", r#"cat "$0" || { echo "$1" >&2; exit 1; }"#]);
            command.arg(&driver).arg(message);
            command
        };
        let unwanted = || panic!("nothing should be installed");
        assert!(run_or_install(&mut failing_with("out of memory"), unwanted).is_err());
        assert!(run_or_install(&mut failing_with(NO_ADAPTER[0]), || Ok(())).is_err());

        let install = || Ok(std::fs::write(&driver, "drawn")?);
        assert_eq!(run_or_install(&mut failing_with(NO_ADAPTER[1]), install).unwrap(), "drawn");
        assert_eq!(run_or_install(&mut failing_with(NO_ADAPTER[0]), unwanted).unwrap(), "drawn");
    }
}
