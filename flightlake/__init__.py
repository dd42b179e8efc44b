"""Flight-recorder files in, a Parquet lake of maneuvers, phases and flight states out."""
