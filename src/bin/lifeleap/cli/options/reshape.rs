//! The options that crop, turn and move each frame before it is written. The run itself is not affected.

use super::values::{area, shift, variant};
use lifeleap::{BigInt, Pattern, Rect, Result, Transform};
use std::borrow::Cow;

/// The option `--crop`, which `info` takes without the rest.
#[derive(clap::Args)]
pub struct CropOption {
    /// Keep only the cells of this box; the run itself has them all
    #[arg(long, value_name = "X,Y,W,H", value_parser = area, allow_hyphen_values = true)]
    crop: Option<Rect>,
}

/// The options `--crop`, `--transform` and `--move`, which are applied in that order.
#[derive(clap::Args)]
pub struct ReshapeOptions {
    #[command(flatten)]
    crop: CropOption,
    /// Then turn or flip them about cell (0, 0)
    #[arg(long, value_name = "T", value_parser = variant::<Transform>())]
    transform: Option<Transform>,
    /// Then move them east and south
    #[arg(long = "move", value_name = "DX,DY", value_parser = shift, allow_hyphen_values = true)]
    shift: Option<[BigInt; 2]>,
}

impl CropOption {
    pub fn apply<'a>(&self, pattern: &'a Pattern) -> Result<Cow<'a, Pattern>> {
        self.crop.as_ref().map_or(Ok(Cow::Borrowed(pattern)), |area| pattern.cropped(area).map(Cow::Owned))
    }
}

impl ReshapeOptions {
    pub fn is_any_given(&self) -> bool {
        self.crop.crop.is_some() || self.transform.is_some() || self.shift.is_some()
    }

    /// Returns a displacement as it appears after `--transform`.
    pub fn transform_shift(&self, shift: [BigInt; 2]) -> [BigInt; 2] {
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
