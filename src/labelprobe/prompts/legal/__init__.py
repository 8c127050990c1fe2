"""Legal packs: an offence, its stages and rule, and the questions that are made from them."""
