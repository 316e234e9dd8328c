"""The speaker model of ``train --method deep``."""
