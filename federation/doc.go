// Package federation turns federation descriptions into typed, validated member descriptors. It makes no request.
//
// Descriptors come from [Load], or are written by hand. The zero value of every setting means its default, so a
// [Member] needs no more than ServiceIRIs, Protocol and Address.
//
// This package is part of the stable API. Its structs may gain fields and its enumerations values, so write struct
// literals with field names.
package federation
