//! Builds glTF files.

use serde_json::{Value, json};

pub struct Document {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Document {
    /// One node, whose mesh is a triangle with its positions in accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut document = Self { json, binary: Vec::new() };
        document.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        document
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds to one of the top-level arrays, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        let items = self.json[array].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    /// Adds bytes to the buffer, and returns their range.
    pub fn range(&mut self, bytes: &[u8]) -> Value {
        let range =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        range
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let range = self.range(bytes);
        self.push("bufferViews", range)
    }

    pub fn accessor(&mut self, view: Option<usize>, code: u32, shape: &str, count: usize) -> usize {
        let mut accessor = json!({"componentType": code, "type": shape, "count": count});
        if let Some(view) = view {
            accessor["bufferView"] = view.into();
        }
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> =
            values.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
        let view = self.view(&bytes);
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessor(Some(view), 5126, &shape, values.len())
    }

    pub fn indices(&mut self, indices: &[u8]) -> usize {
        let view = self.view(indices);
        self.accessor(Some(view), 5121, "SCALAR", indices.len())
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let total = 28 + json.len() + self.binary.len();
        let head = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        let middle = [word(self.binary.len()), *b"BIN\0"];
        [head.as_flattened(), &json, middle.as_flattened(), &self.binary].concat()
    }

    /// The JSON alone, with the buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }
}
