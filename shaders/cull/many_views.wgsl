// The pass draws for many views at once, and each invocation selects the one that it works on.

const MAX_VIEWS: u32 = 64u;

@group(0) @binding(0) var<uniform> views: array<View, MAX_VIEWS>;

var<private> view: View;
var<private> selected_view: u32;

fn select_view(index: u32) {
    view = views[index];
    selected_view = index;
}

fn view_index() -> u32 {
    return selected_view;
}
