"""From result records to results.json, gradebooks and pages."""
