//! What `bench` prints.

use serde_json::Value;

use crate::folder::Folder;

fn lines(folder: &Folder, line: &str) -> Vec<Value> {
    folder.succeed(line).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_timed(line: &Value, run: &str) {
    assert_eq!(line["run"], run);
    let [cpu, gpu, visibility, shade] = ["cpu", "gpu", "gpu/visibility", "gpu/shade"].map(|name| {
        line["median_ms"][name].as_f64().unwrap_or_else(|| panic!("no {name} in {line}"))
    });
    assert!(cpu > 0.0 && visibility > 0.0 && shade > 0.0 && gpu >= visibility.max(shade), "{line}");
}

#[test]
fn each_run_gets_a_line() {
    let (folder, runs) = (Folder::new(), ["empty", "hero", "crowd+portable", "field+hardware"]);
    let lines =
        lines(&folder, &format!("bench cube.ply {} --frames 3 --pictures .", runs.join(" ")));
    assert_eq!(lines.len(), runs.len());
    for (line, run) in lines.iter().zip(runs) {
        assert_timed(line, run);
        assert_eq!(line["drawn_clusters"] == 0, run == "empty", "{line}");
    }
    assert!(image::open(folder.path("drift-crowd-portable.png")).is_ok());
}

#[test]
fn only_a_run_with_shadows_times_them() {
    let lines = lines(&Folder::new(), "bench cube.ply crowd crowd+shadows --frames 2");
    assert_timed(&lines[1], "crowd+shadows");
    let [without, with] = [0, 1].map(|run| lines[run]["median_ms"]["gpu/shadows"].as_f64());
    assert!(without.is_none() && with > Some(0.0), "{lines:?}");
}

#[test]
fn live_runs_move_the_instances_and_add_a_mesh() {
    let (folder, runs) = (Folder::new(), "hero hero+moving hero+loading");
    let options = "--frames 2 --loading-triangles 5000 --pictures .";
    let lines = lines(&folder, &format!("bench cube.ply {runs} {options}"));
    let picture = |name| image::open(folder.path(name)).unwrap();
    assert_timed(&lines[1], "hero+moving");
    assert!(picture("drift-hero.png") != picture("drift-hero-moving.png"));
    let (still, loading) = (&lines[0], &lines[2]);
    assert!(still["worst_ms"].is_null());
    assert!(["cpu", "gpu"].iter().all(|name| loading["worst_ms"][name].as_f64() > Some(0.0)));
    assert!(loading["drawn_triangles"].as_u64() > still["drawn_triangles"].as_u64(), "{loading}");
}

#[test]
fn with_no_run_the_file_itself_is_timed() {
    let lines = lines(&Folder::new(), "bench pair.gltf --frames 3 --camera 1");
    assert_eq!(lines.len(), 1);
    assert_timed(&lines[0], "pair");
    assert_eq!(lines[0]["drawn_triangles"], 12);
}
