//! The header, and what each property that it declares means to us.

use crate::context::Context;
use crate::error::{Cause, malformed};
use crate::text::{self, LineError, Words};

pub(super) struct Header {
    pub encoding: Encoding,
    /// Those that take room in the body.
    pub elements: Vec<Element>,
    pub vertex_count: usize,
    /// The files that MeshLab's `comment TextureFile` names.
    pub textures: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    /// The type of the length, for a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
    pub role: Role,
}

/// What a property is for. The numbers are components.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Position(usize),
    Normal(usize),
    Color(usize),
    Uv(usize),
    Polygon,
    /// A face's list of u and v for each corner.
    CornerUvs,
    /// Which of the textures a face takes.
    TextureNumber,
    /// Triangle strips, each ended by -1.
    Strips,
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Header {
    /// The header and the body after it.
    pub fn parse<'a>(file: &'a [u8], context: &mut Context) -> Result<(Self, &'a [u8]), Cause> {
        let mut lines = text::lines(file);
        let Some(magic) = lines.next().filter(|line| line.eq_ignore_ascii_case(b"ply")) else {
            return Err(malformed!("not PLY: the first line should be `ply`"));
        };
        let (mut encoding, mut elements, mut textures) = (None, Vec::new(), Vec::new());
        for line in lines {
            if line == b"end_header" {
                let encoding = encoding.ok_or_else(|| malformed!("the header has no `format`"))?;
                let crlf = file[text::end_of(magic, file)..].starts_with(b"\r\n");
                let body = after_line_break(&file[text::end_of(line, file)..], crlf);
                return Ok((Self::new(encoding, elements, textures)?, body));
            }
            parse_line(Words(line), &mut encoding, &mut elements, &mut textures, context)
                .map_err(|cause| LineError { line, cause }.locate(file))?;
        }
        Err(malformed!("cut short: the header has no `end_header`"))
    }

    fn new(
        encoding: Encoding,
        mut elements: Vec<Element>,
        textures: Vec<String>,
    ) -> Result<Self, Cause> {
        let mut vertices = elements.iter().filter(|element| element.name == "vertex");
        let (Some(vertex), None) = (vertices.next(), vertices.next()) else {
            return Err(malformed!("the header should have one `vertex` element"));
        };
        if !(0..3).all(|axis| vertex.has(Role::Position(axis))) {
            return Err(malformed!("the `vertex` element should have `x`, `y` and `z`"));
        }
        let vertex_count = vertex.count;
        elements.retain(|element| element.count > 0);
        if elements.iter().any(|element| element.name == "face" && !element.has(Role::Polygon)) {
            return Err(malformed!("the `face` element should have a list `vertex_indices`"));
        }
        elements.retain(|element| !element.properties.is_empty());
        for property in elements.iter_mut().flat_map(|element| &mut element.properties) {
            let maps = matches!(property.role, Role::Uv(_) | Role::CornerUvs | Role::TextureNumber);
            if maps && textures.is_empty() {
                property.role = Role::Ignored;
            }
        }
        Ok(Self { encoding, elements, vertex_count, textures })
    }
}

/// A binary body may begin with bytes that look like a line break, so exactly one is skipped.
fn after_line_break(rest: &[u8], crlf: bool) -> &[u8] {
    let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    let length = if crlf && rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
    rest.get(end + length..).unwrap_or_default()
}

fn parse_line(
    mut words: Words,
    encoding: &mut Option<Encoding>,
    elements: &mut Vec<Element>,
    textures: &mut Vec<String>,
    context: &mut Context,
) -> Result<(), Cause> {
    match words.next() {
        Some(b"format") => {
            *encoding = Some(match words.next() {
                Some(b"ascii") => Encoding::Ascii,
                Some(b"binary_little_endian") => Encoding::LittleEndian,
                Some(b"binary_big_endian") => Encoding::BigEndian,
                other => return Err(text::expected("a PLY format", other)),
            });
        }
        Some(b"element") => {
            let name = String::from_utf8_lossy(words.next().unwrap_or_default()).into_owned();
            let word = words.next();
            let count = word.and_then(|word| str::from_utf8(word).ok()?.parse().ok());
            let count = count.ok_or_else(|| text::expected("a count", word))?;
            if name == "edge" && count > 0 {
                context.leave_out("lines");
            }
            elements.push(Element { name, count, properties: Vec::new() });
        }
        Some(b"property") => {
            let element = elements.last_mut();
            let element = element.ok_or_else(|| malformed!("a property has no element"))?;
            element.add_property(words, context)?;
        }
        Some(b"comment")
            if words.next().is_some_and(|it| it.eq_ignore_ascii_case(b"TextureFile")) =>
        {
            textures.push(words.name().trim_matches('"').into());
        }
        Some(b"comment" | b"obj_info") => {}
        other => return Err(text::expected("a PLY header keyword", other)),
    }
    Ok(())
}

impl Element {
    pub fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }

    fn add_property(&mut self, mut words: Words, context: &mut Context) -> Result<(), Cause> {
        let (length, scalar) = match words.next() {
            Some(b"list") => (Some(Scalar::parse(words.next())?), Scalar::parse(words.next())?),
            other => (None, Scalar::parse(other)?),
        };
        let role = match (self.name.as_str(), length.is_some(), words.name().as_str()) {
            ("vertex", false, "x") => Role::Position(0),
            ("vertex", false, "y") => Role::Position(1),
            ("vertex", false, "z") => Role::Position(2),
            ("vertex", false, "nx") => Role::Normal(0),
            ("vertex", false, "ny") => Role::Normal(1),
            ("vertex", false, "nz") => Role::Normal(2),
            ("vertex", false, "red" | "r" | "diffuse_red") => Role::Color(0),
            ("vertex", false, "green" | "g" | "diffuse_green") => Role::Color(1),
            ("vertex", false, "blue" | "b" | "diffuse_blue") => Role::Color(2),
            ("vertex", false, "alpha") => Role::Color(3),
            ("vertex", false, "s" | "u" | "texture_u" | "texture_s") => Role::Uv(0),
            ("vertex", false, "t" | "v" | "texture_v" | "texture_t") => Role::Uv(1),
            ("face", true, "texcoord") => Role::CornerUvs,
            ("face", false, "texnumber") => Role::TextureNumber,
            ("face", true, "vertex_indices" | "vertex_index") => Role::Polygon,
            ("tristrips", true, "vertex_indices") => Role::Strips,
            ("face", false, "red") => {
                context.leave_out("face colours");
                Role::Ignored
            }
            _ => Role::Ignored,
        };
        self.properties.push(Property { length, scalar, role });
        Ok(())
    }
}

impl Scalar {
    fn parse(word: Option<&[u8]>) -> Result<Self, Cause> {
        Ok(match word {
            Some(b"char" | b"int8") => Self::I8,
            Some(b"uchar" | b"uint8") => Self::U8,
            Some(b"short" | b"int16") => Self::I16,
            Some(b"ushort" | b"uint16") => Self::U16,
            Some(b"int" | b"int32") => Self::I32,
            Some(b"uint" | b"uint32") => Self::U32,
            Some(b"float" | b"float32") => Self::F32,
            Some(b"double" | b"float64") => Self::F64,
            other => return Err(text::expected("a PLY type", other)),
        })
    }

    /// The value of a colour channel at full strength.
    pub fn white(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::U16 => 65535.0,
            _ => 255.0,
        }
    }
}
