//! The `drift` command: views, renders, bakes, inspects and benchmarks 3D files.

mod animation;
mod args;
mod bake;
mod bench;
mod demo;
mod info;
mod input;
mod picture;
mod progress;
mod render;
mod sky;
mod stage;
mod start;
#[cfg(feature = "view")]
mod view;

use std::{io::Write, process::ExitCode};

use args::Command;
use clap::{CommandFactory, Parser};

fn main() -> ExitCode {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // With no desktop, Mesa's device chooser prints errors about not finding one.
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // Drivers that a machine does not have are chatty, so wgpu speaks only if RUST_LOG asks.
    env_logger::init_from_env(env_logger::Env::default().default_filter_or("off"));
    let result = match Command::parse() {
        Command::Render(args) => render::run(&args),
        #[cfg(feature = "view")]
        Command::View(args) => view::run(args),
        Command::Info(args) => info::run(&args),
        Command::Bake(args) => bake::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "drift", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// Prints a line of results. Unlike `println!`, it does not panic on a closed pipe.
fn print(line: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}
