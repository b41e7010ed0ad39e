"""Schema revisions, and the import of the formats that earlier releases wrote."""
