package vocabulary

import "stepscope/parser/profile"

func labelPhase(*profile.Rank, *profile.Symbol) {}
