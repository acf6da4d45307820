//! `cargo xtask demo`.

use crate::{
    Result,
    command::{cargo, root, run},
    driver,
};

const PACKAGE: &str = "--package=driftengine-cli";
const PICTURE: &str = "demo.png";

/// Renders the built-in scene. The dev profile is optimised, and is what the tests build too.
pub fn render() -> Result {
    run(&mut cargo(&["build", PACKAGE]))?;
    let mut render = cargo(&["run", "--quiet", PACKAGE, "--", "render", "-o", PICTURE]);
    print!("{}", driver::run_with_adapter(&mut render)?);
    println!("The picture is {}", root().join(PICTURE).display());
    Ok(())
}
