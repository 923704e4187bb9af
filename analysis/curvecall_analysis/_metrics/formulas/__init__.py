"""How one stream's times become jitter, playout, speech quality, frames and stalls."""
