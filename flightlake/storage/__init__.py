"""Where recordings and lakes lie: disks and buckets."""
