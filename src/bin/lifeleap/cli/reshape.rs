//! The options that change a pattern on its way out.

use super::values::{area, shift};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifeleap::{BigInt, Pattern, Rect, Result, Transform};
use std::borrow::Cow;
use strum::VariantNames;

#[derive(clap::Args)]
pub struct Crop {
    /// Keep only the cells of this box; the run itself has them all
    #[arg(long, value_name = "X,Y,W,H", value_parser = area, allow_hyphen_values = true)]
    crop: Option<Rect>,
}

#[derive(clap::Args)]
pub struct Reshape {
    #[command(flatten)]
    crop: Crop,
    /// Then turn or flip them about cell (0, 0)
    #[arg(long, value_name = "T", value_parser = transform())]
    transform: Option<Transform>,
    /// Then move them east and south
    #[arg(long = "move", value_name = "DX,DY", value_parser = shift, allow_hyphen_values = true)]
    shift: Option<[BigInt; 2]>,
}

fn transform() -> impl TypedValueParser<Value = Transform> {
    PossibleValuesParser::new(Transform::VARIANTS).try_map(|name| name.parse::<Transform>())
}

impl Crop {
    pub fn apply<'a>(&self, pattern: &'a Pattern) -> Result<Cow<'a, Pattern>> {
        self.crop.as_ref().map_or(Ok(Cow::Borrowed(pattern)), |area| pattern.cropped(area).map(Cow::Owned))
    }
}

impl Reshape {
    pub fn is_any(&self) -> bool {
        self.crop.crop.is_some() || self.transform.is_some() || self.shift.is_some()
    }

    /// A move, as it is seen in what is written.
    pub fn turned(&self, shift: [BigInt; 2]) -> [BigInt; 2] {
        self.transform.unwrap_or(Transform::Identity).apply(shift)
    }

    pub fn apply<'a>(&self, pattern: &'a Pattern) -> Result<Cow<'a, Pattern>> {
        let mut pattern = self.crop.apply(pattern)?;
        if let Some(transform) = self.transform {
            pattern = Cow::Owned(pattern.transformed(transform)?);
        }
        if let Some([dx, dy]) = self.shift.clone() {
            pattern = Cow::Owned(pattern.moved(dx, dy)?);
        }
        Ok(pattern)
    }
}
