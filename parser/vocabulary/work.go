package vocabulary

import "stepscope/parser/profile"

func labelWork(*profile.Rank, *profile.Symbol) {}
