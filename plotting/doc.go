// Package plotting turns results into figures and tables.
//
// Both are values. A constructor checks its input and returns a [Figure], a [Table] or an
// [Explorer], which a notebook can show and Save can write in the format that a file's extension
// names. [View] picks the natural ones for any result.
//
// Sizes are in points, 72 to the inch. NaN is a missing value: maps fill it grey, and charts leave
// it out and say how many they left out. What is made from a synthetic city or a simulated label
// says so.
package plotting
