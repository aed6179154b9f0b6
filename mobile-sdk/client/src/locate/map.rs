//! What a device knows of a venue's map.

use veilway_protocols::locate::tiled::{Directory, TiledVenue};
use veilway_protocols::locate::{Layout, Venue};

use super::site::Description;
use super::stock::version;
use crate::Result;

pub(crate) struct Map {
    pub venue: Venue,
    pub tiled: Option<TiledVenue>,
    pub site: Description,
    /// An SDK of release 1 stored the layout without asking whether there are tiles.
    pub is_protocol_known: bool,
}

impl Map {
    pub fn new(layout: Layout, directory: Option<Directory>, site: Description) -> Result<Self> {
        let venue = Venue::new(layout)?;
        let tiled = directory.map(|directory| TiledVenue::new(&venue, directory));
        Ok(Self {
            tiled: tiled.transpose()?,
            venue,
            site,
            is_protocol_known: true,
        })
    }

    pub fn of_unknown_protocol(layout: Layout) -> Result<Self> {
        Ok(Self {
            is_protocol_known: false,
            ..Self::new(layout, None, Description::default())?
        })
    }

    /// The entity tag of the reply that this came from.
    pub fn tag(&self) -> String {
        match &self.site.version {
            Some(site) => format!("{}-{site}", version(&self.venue)),
            None => version(&self.venue),
        }
    }
}
