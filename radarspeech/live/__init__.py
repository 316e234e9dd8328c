"""The sound card and the camera. Tested on a virtual sound card and on video files, not on real devices."""
