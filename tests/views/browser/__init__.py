"""The page and the picture in one headless Chromium, which closes after this package's last test."""
