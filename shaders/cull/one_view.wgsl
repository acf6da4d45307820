// The pass draws for one view.

@group(0) @binding(0) var<uniform> view: View;

fn select_view(index: u32) {}

fn view_index() -> u32 {
    return 0u;
}
