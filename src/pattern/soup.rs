//! Random starting patterns.

use super::Pattern;
use crate::base::error::{Error, Result};
use crate::model::rect::Rect;
use crate::model::topology::{Size, Topology};

/// A rectangle of random cells. The same soup has the same cells in every version, in the command and in Python.
///
/// ```
/// use lifeleap::{Pattern, Rule, Settings, Size, Soup, Topology};
///
/// let mut pattern = Pattern::new(Rule::life(), Topology::Plane, &Settings::default())?;
/// Soup { size: Size::new(16, 16)?, density: 1.0, seed: Soup::DEFAULT_SEED }.fill(&mut pattern)?;
/// assert_eq!(pattern.population(), 256u32.into());
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soup {
    /// Its width and height.
    pub size: Size,
    /// The share of its cells that are alive, from 0 to 1.
    pub density: f64,
    /// Which of the many such soups it is.
    pub seed: u64,
}

impl Soup {
    /// The density that the command and Python use unless they are given one.
    pub const DEFAULT_DENSITY: f64 = 0.5;
    /// The seed that the command and Python use unless they are given one.
    pub const DEFAULT_SEED: u64 = 1;

    /// Puts the soup into `pattern`, and returns where it lies. On the plane its north-west cell is (0, 0), and on any
    /// other grid it is centred. [`Pattern::fill_randomly`] takes any place.
    ///
    /// # Errors
    /// If the soup does not fit on the grid, the density is not from 0 to 1, or memory runs out.
    pub fn fill(&self, pattern: &mut Pattern) -> Result<Rect> {
        let area = match pattern.topology() {
            Topology::Plane => Rect::new(0, 0, self.size.width(), self.size.height()),
            grid if grid.clip(&self.size.rect()) == Some(self.size.rect()) => self.size.rect(),
            grid => return Err(Error::outside_grid(format!("the soup does not fit on a {grid}"))),
        };
        pattern.fill_randomly(&area, self.density, self.seed).map(|()| area)
    }
}
