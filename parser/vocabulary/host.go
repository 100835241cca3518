package vocabulary

import "stepscope/parser/profile"

func labelHost(*profile.Rank, *profile.Symbol) {}
