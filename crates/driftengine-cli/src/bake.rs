//! `drift bake`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use driftengine_file::{Destination, DriftFile, Options};

use crate::{
    args::BakeArgs,
    input::Input,
    progress::{bake_with_bar, with_spinner},
};

pub fn run(args: &BakeArgs) -> Result<()> {
    let output = || args.output.display().to_string();
    let destination = Destination::new(&args.output).with_context(output)?;
    let mut input = Input::open_or_demo(args.input.as_deref())?;
    ensure!(input.file.is_none(), "{}: it is already baked", input.name);
    let options = Options { exact_images: args.exact_images, ..Options::default() };
    let bytes = Arc::new(
        bake_with_bar(&input.model, &options, |_| ()).with_context(|| input.name.clone())?,
    );
    // First, so that what does not open never replaces the earlier file.
    let file = pollster::block_on(DriftFile::open(bytes.clone())).with_context(output)?;
    with_spinner(format!("writing {}", output()), || destination.save(&bytes))
        .with_context(output)?;
    input.warn_of_dropped(file.summaries().map(|mesh| mesh.dropped_triangles).sum());
    Ok(())
}
