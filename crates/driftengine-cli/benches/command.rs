//! The `drift` command from start to finish, on a small file.

use std::process::Command;

use criterion::Criterion;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("card.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for line in ["info card.obj", "render card.obj --size 64x64 --frames 1"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drift"));
        command.args(line.split(' ')).current_dir(folder.path());
        criterion.bench_function(line, |runs| {
            runs.iter(|| assert!(command.output().unwrap().status.success()))
        });
    }
    criterion.final_summary();
}
