"""Guards against forms that are sent twice, are out of date, or hold what cannot be stored."""
