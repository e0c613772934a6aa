FROM node:24-slim AS build
WORKDIR /tidemark
COPY . .
ARG HF_ENDPOINT
ARG TIDEMARK_ORIGIN
ARG TIDEMARK_WITHOUT_MODEL
RUN npm run build:app

FROM node:24-slim AS built
WORKDIR /tidemark
COPY --from=build /tidemark/package.json ./
COPY --from=build /tidemark/dist dist
COPY --from=build /tidemark/build build

# Only this image has Milvus's SDK. compose.yaml builds it.
FROM built AS team
RUN npm install --prefix /opt/milvus --ignore-scripts @zilliz/milvus2-sdk-node@3.0.6 && install -d -o node -m 700 /data
ENV NODE_PATH=/opt/milvus/node_modules
# Otherwise glibc keeps the buffers that searches have freed.
ENV MALLOC_ARENA_MAX=2 MALLOC_MMAP_THRESHOLD_=65536
USER node
EXPOSE 7421
CMD ["node", "build/cli/main.js", "serve", "--team", "/settings/team.json", "--data", "/data", "--listen", "0.0.0.0"]

FROM built
USER node
EXPOSE 7420
CMD ["node", "build/cli/main.js", "serve", "--public", "--listen", "0.0.0.0"]
