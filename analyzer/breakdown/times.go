// Package breakdown is the time model: every nanosecond of a device's wall is
// in one bucket, every idle gap has one cause, and four scores share the wall.
package breakdown

import "stepscope/parser/profile"

// Bucket is what a device was doing. A lower bucket hides a higher one.
type Bucket uint8

// The buckets.
const (
	Compute Bucket = iota
	Communication
	Copy
	Idle
	BucketCount = int(iota)
)

var bucketNames = []string{"compute", "communication", "copy", "idle"}

func (v Bucket) String() string { return profile.EnumName(bucketNames, v) }

// MarshalText writes the name.
func (v Bucket) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Bucket) UnmarshalText(text []byte) error { return profile.ParseEnum(bucketNames, text, v) }

// BucketOf returns the bucket that work of the given kind can fill.
func BucketOf(kind profile.Kind) Bucket { return Bucket(kind - profile.KindKernel) }

// Times splits a stretch of the wall by bucket. The parts add up exactly.
type Times struct {
	Wall          profile.Time `json:"wall"`
	Compute       profile.Time `json:"compute"`
	Communication profile.Time `json:"communication"`
	Copy          profile.Time `json:"copy"`
	Idle          profile.Time `json:"idle"`
}

// In returns the time in one bucket.
func (t Times) In(bucket Bucket) profile.Time {
	return [...]profile.Time{t.Compute, t.Communication, t.Copy, t.Idle}[bucket]
}

// Busy is the time covered by any work.
func (t Times) Busy() profile.Time { return t.Wall - t.Idle }

// Plus returns the sum of two stretches.
func (t Times) Plus(o Times) Times {
	return Times{t.Wall + o.Wall, t.Compute + o.Compute, t.Communication + o.Communication, t.Copy + o.Copy, t.Idle + o.Idle}
}

// ClassTimes splits the compute bucket by kernel class, indexed by profile.Class.
type ClassTimes [profile.ClassCount]profile.Time

// Plus returns the sum of two splits.
func (c ClassTimes) Plus(other ClassTimes) ClassTimes {
	for class, time := range other {
		c[class] += time
	}
	return c
}
