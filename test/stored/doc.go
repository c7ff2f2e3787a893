// Package stored tests that this release opens whole what earlier ones stored.
//
// Each folder of testdata is from one release, and is never edited. A release that changes what is
// stored adds a folder:
//
//   - objects/NAME.json: the objects of one incident, from kubectl get -o json;
//   - artifacts/NAME: the JSON files of inquest artifacts for that incident, which an archive holds too;
//   - snapshots/NAME: the folder of inquest snapshot;
//   - transcripts/NAME.json: the checkpoint of a model's run, from an Evidence, which internal/agent reads;
//   - fields.txt: the fields of the CRDs, which go test ./test/stored -run TestFields -fields FILE writes.
package stored
