// usage: detour_crowd ROWS WALKERS TICKS
//
// Walks a crowd to and fro under DetourCrowd. ROWS is a map of '.' and '#', and each line of
// WALKERS has the two ends of one walker's beat. Prints the seconds and the number of arrivals, as
// JSON.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

#include "stopwatch.h"

namespace
{

constexpr int VOXELS_PER_CELL = 5;
constexpr float VOXEL = 1.0F / VOXELS_PER_CELL;
constexpr float RADIUS = 0.4F, HEIGHT = 2, SPEED = 3, ARRIVED_WITHIN = 1, TICK = 1.0F / 60;

struct End {
    float position[3];
    dtPolyRef polygon;
};

struct Beat {
    End ends[2];
    int heading_for;
};

// Recast's usual steps, from a flat floor.
rcPolyMesh *build_polygons(const std::vector<std::string> &rows)
{
    rcContext context(false);
    int width = int(rows[0].size()), height = int(rows.size());
    const float low[3] = {0, 0, 0}, high[3] = {float(width), HEIGHT, float(height)};
    rcHeightfield *field = rcAllocHeightfield();
    bool fine = rcCreateHeightfield(&context, *field, width * VOXELS_PER_CELL,
                                    height * VOXELS_PER_CELL, low, high, VOXEL, VOXEL);
    for (int y = 0; fine && y < field->height; y++) {
        for (int x = 0; fine && x < field->width; x++) {
            if (rows[y / VOXELS_PER_CELL][x / VOXELS_PER_CELL] == '.')
                fine = rcAddSpan(&context, *field, x, y, 0, 1, RC_WALKABLE_AREA, 1);
        }
    }
    rcCompactHeightfield *compact = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *mesh = rcAllocPolyMesh();
    require(fine && rcBuildCompactHeightfield(&context, 10, 1, *field, *compact) &&
                rcErodeWalkableArea(&context, int(std::lround(RADIUS / VOXEL)), *compact) &&
                rcBuildDistanceField(&context, *compact) &&
                rcBuildRegions(&context, *compact, 0, 8 * 8, 20 * 20) &&
                rcBuildContours(&context, *compact, 1.3F, 0, *contours) &&
                rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *mesh),
            "Recast could not build the mesh");
    std::fill_n(mesh->flags, mesh->npolys, 1);
    std::fill_n(mesh->areas, mesh->npolys, 0);
    return mesh;
}

dtNavMesh *build_navmesh(const rcPolyMesh &mesh)
{
    dtNavMeshCreateParams params = {};
    params.verts = mesh.verts;
    params.vertCount = mesh.nverts;
    params.polys = mesh.polys;
    params.polyAreas = mesh.areas;
    params.polyFlags = mesh.flags;
    params.polyCount = mesh.npolys;
    params.nvp = mesh.nvp;
    params.walkableHeight = HEIGHT;
    params.walkableRadius = RADIUS;
    params.walkableClimb = params.cs = params.ch = VOXEL;
    params.buildBvTree = true;
    dtVcopy(params.bmin, mesh.bmin);
    dtVcopy(params.bmax, mesh.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    dtNavMesh *navmesh = dtAllocNavMesh();
    require(dtCreateNavMeshData(&params, &data, &size) &&
                dtStatusSucceed(navmesh->init(data, size, DT_TILE_FREE_DATA)),
            "Detour could not build the navmesh");
    return navmesh;
}

// The cheapest settings that still avoid: the demo's "low" sampling, half its range for neighbours,
// and neither separation nor path optimisation.
dtCrowd *build_crowd(dtNavMesh *navmesh, std::vector<Beat> &beats)
{
    dtCrowd *crowd = dtAllocCrowd();
    require(crowd->init(int(beats.size()), RADIUS, navmesh), "Detour could not make the crowd");
    dtObstacleAvoidanceParams avoidance = *crowd->getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd->setObstacleAvoidanceParams(0, &avoidance);
    dtCrowdAgentParams walker = {};
    walker.radius = RADIUS;
    walker.height = HEIGHT;
    walker.maxSpeed = SPEED;
    walker.maxAcceleration = 10 * SPEED;
    walker.collisionQueryRange = 6 * RADIUS;
    walker.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
    for (Beat &beat : beats) {
        for (End &end : beat.ends) {
            crowd->getNavMeshQuery()->findNearestPoly(end.position, crowd->getQueryHalfExtents(),
                                                      crowd->getFilter(0), &end.polygon, nullptr);
            require(end.polygon != 0, "a beat ends off the navmesh");
        }
        crowd->addAgent(beat.ends[0].position, &walker);
    }
    return crowd;
}

// Returns how many beats were finished.
int turn_at_ends(dtCrowd &crowd, std::vector<Beat> &beats)
{
    int arrivals = 0;
    for (int i = 0; i < int(beats.size()); i++) {
        Beat &beat = beats[i];
        if (dtVdist2D(crowd.getAgent(i)->npos, beat.ends[beat.heading_for].position) >
            ARRIVED_WITHIN)
            continue;
        const End &end = beat.ends[beat.heading_for ^= 1];
        crowd.requestMoveTarget(i, end.polygon, end.position);
        arrivals++;
    }
    return arrivals;
}

} // namespace

int main(int count, char **words)
{
    require(count == 4, "usage: detour_crowd ROWS WALKERS TICKS");
    std::ifstream map_file(words[1]), walkers_file(words[2]);
    std::vector<std::string> rows;
    for (std::string row; map_file >> row;)
        rows.push_back(row);
    std::vector<Beat> beats;
    for (float x1, y1, x2, y2; walkers_file >> x1 >> y1 >> x2 >> y2;)
        beats.push_back({{{{x1, 0, y1}}, {{x2, 0, y2}}}});
    require(!rows.empty() && !beats.empty(), "cannot read the map or the walkers");
    dtCrowd *crowd = build_crowd(build_navmesh(*build_polygons(rows)), beats);
    turn_at_ends(*crowd, beats);

    int arrivals = 0;
    double started = cpu_seconds();
    for (int ticks = std::stoi(words[3]); ticks > 0; ticks--) {
        crowd->update(TICK, nullptr);
        arrivals += turn_at_ends(*crowd, beats);
    }
    printf("{\"seconds\": %g, \"arrivals\": %d}\n", cpu_seconds() - started, arrivals);
}
