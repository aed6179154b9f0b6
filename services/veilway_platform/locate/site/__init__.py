"""What a venue has beside its map: for each floor, control points, zones and a plan."""
